// Building elements, calling the API, and the address, which holds all that the page shows.

/** An element. Strings become text nodes, so corpus text is never read as markup. */
export function h(tag, attributes = {}, ...children) {
  const node = tag.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

function query(parameters) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return new URLSearchParams(pairs.filter(([, value]) => value != null)).toString();
}

/** The answer, or an object with `error`. */
export async function api(route, parameters = {}) {
  try {
    return await (await fetch(`/api/${route}?${query(parameters)}`)).json();
  } catch {
    return { error: "The server does not answer. Is dt serve still running?" };
  }
}

export function state() {
  const found = new URLSearchParams(location.search);
  return { term: found.get("term"), model: found.getAll("model"), other: found.get("other"), in: found.get("in") };
}

export const address = (changes) => `/?${query({ ...state(), ...changes })}`;
export const addressOf = (term) => address({ term, other: null });

export function go(target) {
  if (new URL(target, location).href !== location.href) history.pushState(null, "", target);
  dispatchEvent(new PopStateEvent("popstate"));
}

export const wordLink = (term) => h("a", { href: addressOf(term), dir: "auto" }, term);
export const wordLinks = (terms) => terms.flatMap((term) => [", ", wordLink(term)]).slice(1);

export const number = (value) =>
  value.toLocaleString("en", Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** The first items in a list, and a button for more. */
export function paged(list, items, first, render) {
  const show = (count) => {
    const shown = list.children.length;
    list.append(...items.slice(shown, shown + count).map(render));
    more.hidden = list.children.length === items.length;
    more.textContent = `Show more (${number(items.length - list.children.length)} left)`;
    if (shown && more.hidden) list.children[shown].querySelector("a, button")?.focus();
  };
  const more = h("button", { class: "more", click: () => show(Math.max(first, 50)) });
  show(first);
  return [list, more];
}
