// html builds Preact elements from a template. Values only ever become text or properties, never markup.
import htm from "htm";
import { h } from "preact";

export const html = htm.bind(h);
