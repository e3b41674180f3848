// Fetches the secret that only a browser on the server's own computer can reach.
export default function ({ parentElement, data, setStateValue }) {
  if (parentElement.port === data.port) return;
  parentElement.port = data.port;
  fetch(`http://127.0.0.1:${data.port}/`)
    .then((response) => response.text())
    .catch(() => "unreachable")
    .then((secret) => setStateValue("secret", secret));
}
