// Keeps the page in step with its address. The server draws it; this only listens, and handles keys and clicks.

import { patchChildren, wordTime } from "./tree.js";
import "./log.js";

const RETRY_MILLISECONDS = 1000;
const TYPING_MILLISECONDS = 120;
const [page, tabs, server, pulse, outage] = ["page", "tabs", "server", "pulse", "outage"].map((id) =>
  document.getElementById(id),
);
let socket, retry, typing, lostAt, shownPath;

function hangUp() {
  clearTimeout(retry);
  if (socket) socket.onmessage = socket.onclose = null;
  socket?.close();
}

function connect(afterDrawing) {
  hangUp();
  if (shownPath !== location.pathname) page.replaceChildren();
  shownPath = location.pathname;
  markTabs();
  socket = new WebSocket(`ws://${location.host}/live${location.pathname}${location.search}`);
  socket.onmessage = (event) => {
    const update = JSON.parse(event.data);
    server.textContent = update.server;
    if (update.body) {
      document.title = `${update.title} · ray-operator`;
      patchChildren(page, update.body[2]);
      afterDrawing?.();
      afterDrawing = null;
    }
    report(update.outage && "The cluster does not answer.", update.outage);
  };
  socket.onclose = () => {
    report("The console does not answer. If you have restarted ray-operator ui, open its new address.");
    retry = setTimeout(connect, RETRY_MILLISECONDS);
  };
}

function report(problem, cause) {
  lostAt = problem ? (lostAt ?? new Date()) : null;
  const age = problem && page.firstChild ? ` This page has not been current since ${lostAt.toLocaleTimeString()}.` : "";
  const words = problem ? `${problem}${age} Trying again…\n${cause ?? ""}` : "";
  // A screen reader repeats an alert whenever it is set.
  if (outage.textContent !== words) outage.textContent = words;
  outage.hidden = !problem;
  document.body.classList.toggle("disconnected", Boolean(problem));
  pulse.textContent = problem ? "Disconnected" : "Live";
}

function markTabs() {
  const [, section, inPath] = location.pathname.split("/");
  const namespace = inPath ? null : new URLSearchParams(location.search).get("namespace");
  for (const tab of tabs.children) {
    tab.ariaCurrent = (tab.pathname.slice(1) || "applications") === (section || "applications") ? "page" : null;
    tab.search = namespace ? new URLSearchParams({ namespace }) : "";
  }
}

function filterBy(field, remember) {
  const url = new URL(location);
  url.searchParams.delete("page");
  if (field.value) url.searchParams.set(field.name, field.value);
  else url.searchParams.delete(field.name);
  history[remember ? "pushState" : "replaceState"](null, "", url);
  connect();
}

async function copy(button) {
  await navigator.clipboard.writeText(button.dataset.copy);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

document.addEventListener("click", (event) => {
  if (event.target.dataset.copy) return copy(event.target);
  const link = event.target.closest("a");
  const elsewhere = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (!link || elsewhere || link.target || link.hash) return;
  event.preventDefault();
  const samePage = link.pathname === location.pathname;
  const { reveal } = link.dataset;
  history.pushState(null, "", link.href);
  connect(() => {
    if (reveal) [...page.querySelectorAll(reveal)].at(-1)?.closest("section").scrollIntoView();
  });
  if (!samePage) page.focus({ preventScroll: true });
});

document.addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  if (target.type === "search") typing = setTimeout(() => target.isConnected && filterBy(target), TYPING_MILLISECONDS);
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  clearTimeout(typing);
  filterBy(event.target.elements[0], true);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const typed = event.target.matches("input");
  const step = { j: 1, k: -1 }[event.key];
  if (event.key === "Escape" && typed) {
    page.focus({ preventScroll: true });
  } else if (event.key === "/" && !typed) {
    event.preventDefault();
    page.querySelector("input[type=search]")?.focus();
  } else if (step && !typed) {
    const names = [...page.querySelectorAll("td.name:first-child a")];
    names[Math.max(0, names.indexOf(document.activeElement) + step)]?.focus();
  }
});

// A tab that nobody looks at should cost the cluster nothing.
document.addEventListener("visibilitychange", () => (document.hidden ? hangUp() : connect()));
window.addEventListener("popstate", () => connect());
setInterval(() => document.querySelectorAll("time").forEach(wordTime), 1000);
connect();
