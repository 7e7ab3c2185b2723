// How to connect a real camera to this server.
import { session } from "../data/session.js";
import { html } from "../ui/html.js";

export function ConnectView({ title = "Add a camera" }) {
  const { grpcHost, grpcPort, tls, tokens } = session;
  const localOnly = /^(127\.|::1$)/.test(grpcHost);
  // A certificate is for the name that led here, not for an address.
  const ownHost = grpcHost.includes(":") ? `[${grpcHost}]` : grpcHost;
  const host = grpcHost && !tls ? ownHost : location.hostname;
  const command = [
    tokens && "SKELWATCH_TOKEN=TOKEN",
    "skelwatch-camera 'rtsp://USER:PASSWORD@CAMERA/stream'",
    `--server ${host}:${grpcPort}${tls ? " --tls" : ""} --name entrance`,
  ];
  return html`
    <section class="panel guide">
      <h1>${title}</h1>
      <p>
        skelwatch sees skeletons and never video. A small program beside the camera finds the people in each picture
        and sends their skeletons here.
      </p>
      <ol>
        <li>
          <p>Install it, from skelwatch's source folder, on a computer that can reach the camera:</p>
          <pre>pip install './api/python[camera]'</pre>
        </li>
        <li>
          <p>Start it with the camera's address. A video file or a webcam's number works too.</p>
          <pre>${command.filter(Boolean).join(" \\\n  ")}</pre>
          ${tokens && html`<p class="hint">TOKEN stands for a token with the <code>stream</code> right.</p>`}
          ${tls && html`<p class="hint">For a certificate from your own authority, add <code>--tls-ca FILE</code>.</p>`}
          ${localOnly && html`
            <p class="hint">
              This server takes cameras from its own computer only. For others, start it with${" "}
              <code>--listen :${grpcPort} --tokens FILE</code>.
            </p>`}
        </li>
        <li><p>The camera appears under Cameras within seconds, and watches for falls and fights at once.</p></li>
      </ol>
      <p class="hint">
        To send skeletons from a pose estimator of your own, see docs/connecting.md. To look around first,
        run <code>skelwatch demo</code>, which starts a separate server with generated cameras.
      </p>
    </section>`;
}
