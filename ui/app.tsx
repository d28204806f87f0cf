import { KeyRound } from "lucide-preact";
import type { VNode } from "preact";
import { LocationProvider } from "preact-iso/router";
import { token } from "./api/session.ts";
import { Empty } from "./components/states.tsx";
import { Routes } from "./routes.tsx";
import { Shell } from "./shell/shell.tsx";

export function App(): VNode {
  return token.value
    ? (
      <LocationProvider>
        <Shell key={token.value}>
          <Routes />
        </Shell>
      </LocationProvider>
    )
    : <Locked />;
}

function Locked(): VNode {
  return (
    <main class="locked">
      <h1 class="visually-hidden">Istok</h1>
      <Empty
        icon={KeyRound}
        title="This browser needs a token"
        hint="Run `istok ui` in a terminal and open the link that it prints. You only have to do this once."
      />
    </main>
  );
}
