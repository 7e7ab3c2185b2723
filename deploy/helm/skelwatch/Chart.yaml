apiVersion: v2
name: skelwatch
description: Scores how unusually the people in cameras' skeleton streams move
version: 0.1.0
kubeVersion: ">=1.25.0-0"
