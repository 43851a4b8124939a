// What all views are made of. The state of each is in the address, under its key.

import { isOpen, lengthOf, noteLength, noteOpen } from "./address.js";
import { fill, h, number } from "./dom.js";

const STEP = 30; // items that "Show more" adds, at least

export const heading = (...content) => h("h1", { tabindex: -1, dir: "auto" }, content);
export const hint = (...content) => h("p", { class: "hint" }, content);
export const bar = (share) => h("span", { class: "bar", "--share": Math.min(Math.max(share, 0), 1) });
export const figure = (text) => h("span", { class: "figure" }, text);

/** A titled box. `content` gives what is in it and, through `setTools`, what stands beside the title. */
export function card(kind, title, content) {
  const tools = h("div", { class: "beside" });
  const head = h("div", { class: "head" }, h("h2", { tabindex: -1 }, title), tools);
  return h(
    "section",
    { class: `card ${kind}` },
    head,
    content((...given) => fill(tools, given)),
  );
}

/** A button and the panel that it opens. The panel is made anew each time, just as it is when the page is reopened. */
export function disclosure(key, kind, label, content) {
  const panel = h("div", { class: "panel" });
  function show(open) {
    button.setAttribute("aria-expanded", open);
    panel.hidden = !open;
    fill(panel, open && content());
  }
  function toggle() {
    noteOpen(key, panel.hidden);
    show(panel.hidden);
  }
  const button = h("button", { class: kind, "data-key": key, click: toggle }, label);
  show(isOpen(key));
  return [button, panel];
}

/** The first items in `list`, and a button for more, which moves the focus to the first new one. */
export function paged(key, list, items, first, render) {
  function show(length) {
    list.append(...items.slice(list.children.length, length).map(render));
    more.hidden = list.children.length === items.length;
    more.textContent = `Show more (${number(items.length - list.children.length)} left)`;
  }
  function extend() {
    const shown = list.children.length;
    noteLength(key, shown + Math.min(Math.max(2 * first, shown), STEP));
    show(lengthOf(key));
    const item = list.children[shown];
    const target = item.querySelector("a, button") ?? Object.assign(item, { tabIndex: -1 });
    target.focus();
  }
  const more = h("button", { class: "more", click: extend });
  list.addEventListener("keydown", moveByArrows);
  show(Math.max(first, lengthOf(key)));
  return [list, more];
}

function moveByArrows(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const buttons = [...event.currentTarget.querySelectorAll(":scope > li > [aria-expanded]")];
  if (!step || !buttons.includes(event.target)) return;
  event.preventDefault();
  buttons[buttons.indexOf(event.target) + step]?.focus();
}

/** Small buttons in a row, whose panels open below the row, at its full width. `disclose` makes an item's pair. */
export function chips(key, items, first, disclose) {
  const panels = h("div");
  function chip(item) {
    const [button, panel] = disclose(item);
    panels.append(panel);
    return h("li", {}, button);
  }
  return [h("div", { class: "chips" }, paged(key, h("ul"), items, first, chip)), panels];
}

/** Links of which one is the current. Following one keeps the page in its place. */
export function tabs(label, choices) {
  const tab = ({ name, content = name, href, current }) =>
    h("a", { href, "data-stay": "", "data-key": `${label} ${name}`, "aria-current": current ? true : null }, content);
  return h("div", { class: "tabs", role: "group", "aria-label": label }, h("small", {}, label), choices.map(tab));
}
