/// <reference lib="dom" />
import { render } from "preact";
import { subscribeToChanges } from "./api/changes.ts";
import { storeTokenFromUrl, token } from "./api/session.ts";
import { prefetchQuery } from "./api/use_query.ts";
import { App } from "./app.tsx";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/layout.css";

addEventListener("hashchange", storeTokenFromUrl);
await storeTokenFromUrl();
subscribeToChanges();
// With the projects known, the first render already sends the page's own queries.
if (token.value) await prefetchQuery("project list", {});
render(<App />, document.body);
