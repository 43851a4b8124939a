// Going from page to page, and coming back to the same place with the same focus.

import { fill } from "./dom.js";
import { markWhenSettled, settled, startPage } from "./loading.js";

const GRACE = 150; // ms that the old page stays, so that a quick answer causes no flicker
const RESTING = 150; // ms without scrolling, after which the place is noted
const main = document.querySelector("main");
let draw; // makes the content for the current address
let visit = 0;
let placing = false; // whether the page has yet to reach its place

const place = () => ({ y: scrollY, focus: document.activeElement?.dataset.key });
const remember = () => placing || history.replaceState(place(), "");

/** With `stay`, the page keeps its place, as it should when only a setting changes. */
export function go(target, { stay = false } = {}) {
  remember();
  const next = stay ? (placing ? history.state : place()) : { y: 0 };
  history[new URL(target, location).href === location.href ? "replaceState" : "pushState"](next, "", target);
  show();
}

export async function show() {
  const own = ++visit; // a later visit overtakes this one
  const { y = 0, focus } = history.state ?? {};
  const typing = main.contains(document.activeElement) && document.activeElement.matches("input");
  placing = true;
  main.setAttribute("aria-busy", true);
  main.classList.add("leaving");
  startPage();
  const content = draw();
  await Promise.race([settled(), new Promise((done) => setTimeout(done, typing ? 0 : GRACE))]);
  if (own !== visit) return;

  main.style.minHeight = y ? `${y + innerHeight - main.offsetTop}px` : ""; // room to stand in, while parts load
  fill(main, content);
  main.classList.remove("leaving");
  scrollTo(0, y);
  placing = false;
  refocus(focus);
  await markWhenSettled();
  if (own === visit) refocus(focus);
}

/** The focus goes to what had it, or else to the heading. It stays where the user has put it since. */
function refocus(key) {
  const heading = visit > 1 ? main.querySelector("h1") : null; // a page that was just loaded starts at its top
  if (![document.body, heading].includes(document.activeElement)) return;
  const same = key && document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  (same || heading)?.focus({ preventScroll: true });
}

function followLink(event) {
  const link = event.target.closest("a[href^='/']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.getAttribute("href"), { stay: link.hasAttribute("data-stay") });
}

export function start(drawPage) {
  let resting;
  draw = drawPage;
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => {
    clearTimeout(resting);
    show();
  });
  addEventListener("click", followLink);
  addEventListener("scroll", () => {
    clearTimeout(resting);
    resting = setTimeout(remember, RESTING);
  });
  show();
}
