// Parts of a page that wait for the server. Each says that it is loading, and offers a retry if it fails.

import { Refusal, leavePage } from "./api.js";
import { fill, h } from "./dom.js";

const main = document.querySelector("main");
let loads = new Set(); // those of the current page that are under way

export function startPage() {
  leavePage();
  loads = new Set();
}

/** Resolves when all parts are there, also those that other parts have asked for. */
export async function settled() {
  const own = loads;
  while (own.size) await Promise.allSettled(own);
}

export async function markWhenSettled() {
  const own = loads;
  await settled();
  if (own === loads && !main.classList.contains("leaving")) main.setAttribute("aria-busy", false);
}

/** An element that `load` fills. */
export function region(load, waiting = "Loading…") {
  const [node, page] = [h("div", { class: "region", tabindex: -1 }), loads];

  async function attempt() {
    fill(node, h("p", { class: "loading", role: "status" }, waiting));
    try {
      fill(node, await load());
    } catch (error) {
      if (!(error instanceof Refusal)) reportError(error);
      const retry = h("button", { class: "button", click: tryAgain }, "Try again");
      const spellings = error.suggestions?.length > 0 && ` Close spellings: ${error.suggestions.join(", ")}.`;
      const message = h("p", {}, error.message, spellings);
      fill(node, h("div", { class: "problem", role: "status" }, message, error.retry && retry));
    }
  }

  function tryAgain() {
    node.focus();
    start();
  }

  function start() {
    if (page !== loads) return;
    main.setAttribute("aria-busy", true);
    const loading = attempt().finally(() => page.delete(loading));
    page.add(loading);
    markWhenSettled();
  }

  start();
  return node;
}
