// Holds the stream of change notices, and passes them to every tab. A browser opens only six plain HTTP connections
// to a server, so a stream in each tab would leave none for the seventh. A worker's timers also keep time while the
// tabs are hidden.

// The server sends a notice at least every second.
const silenceLimit = 3000;
const retryDelay = 1000;

const tabs = new BroadcastChannel("changes");

function connect() {
  const stream = new EventSource(new URL("../../live/changes", location.href));
  let first = true;
  let watchdog = setTimeout(fail, silenceLimit);

  function fail() {
    clearTimeout(watchdog);
    stream.close();
    tabs.postMessage({ lost: true });
    setTimeout(connect, retryDelay);
  }

  stream.onerror = fail;
  stream.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(fail, silenceLimit);
    tabs.postMessage({ ...JSON.parse(data), connected: first });
    first = false;
  };
}

connect();
