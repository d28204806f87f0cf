import { useLayoutEffect, useState } from "preact/hooks";
import { showToast } from "./toast.tsx";

const LOAD_ERROR_MESSAGE = "Part of this page could not be loaded. Istok may have been upgraded: reload the page.";

/** Creates a hook that calls load on first use and returns the module, or undefined until it has loaded. */
export function createLazyModuleHook<Module>(load: () => Promise<Module>): () => Module | undefined {
  let loaded: Module | undefined;
  return function useModule(): Module | undefined {
    const [, setModule] = useState(loaded);
    useLayoutEffect(() => {
      if (!loaded) load().then((module) => setModule(loaded = module), () => showToast(new Error(LOAD_ERROR_MESSAGE)));
    }, []);
    return loaded;
  };
}
