import { request } from "node:http";
import { text } from "node:stream/consumers";

/** An `istok ui` process on a free port, in a sandbox. Use with `await using`. */
export class Server {
  static async start(sandbox, flags = "--no-open", options = {}) {
    const child = sandbox.spawn(`ui --port 0 ${flags}`, options);
    const { value } = await child.stdout.getReader().read();
    return new Server(child, new TextDecoder().decode(value).trim());
  }

  constructor(child, link) {
    const { origin, port, hash } = new URL(link);
    Object.assign(this, { child, link, origin, port, token: hash.replace("#token=", "") });
  }

  /** Sends a request. Unlike fetch, allows any header and does not normalize `path`. Omits undefined headers. */
  send(path, { method = "GET", headers = {}, body = undefined } = {}) {
    const headerEntries = Object.entries({ authorization: `Bearer ${this.token}`, ...headers }).filter(([, value]) =>
      value
    );
    const options = {
      host: "127.0.0.1",
      port: this.port,
      path,
      method,
      headers: Object.fromEntries(headerEntries),
      agent: false,
    };
    return new Promise((resolve, reject) =>
      request(options, async (response) => {
        const content = await text(response);
        const json = response.headers["content-type"]?.includes("json") ? JSON.parse(content) : {};
        resolve({ status: response.statusCode, headers: response.headers, text: content, ...json });
      }).on("error", reject).end(body)
    );
  }

  post(path, input, headers = {}) {
    return this.send(path, { method: "POST", headers, body: JSON.stringify(input) });
  }

  /** Subscribes to /api/changes, and resolves to a function that waits for the next change notification. */
  async subscribeToChanges() {
    const response = await fetch(`${this.origin}/api/changes`, { headers: { authorization: `Bearer ${this.token}` } });
    const notifications = response.body.getReader();
    await notifications.read();
    return () => notifications.read();
  }

  stop() {
    return this.stopped ??= (this.child.kill(), this.child.stderr.cancel().then(() => this.child.status));
  }

  [Symbol.asyncDispose]() {
    return this.stop();
  }
}
