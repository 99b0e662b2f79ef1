"use strict";
// The parts of every screen. Text becomes text nodes only, and is never parsed as HTML.

const study = JSON.parse(document.getElementById("study").textContent);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const paragraph = (text, className = "") => element("p", { className }, text);

// The second click of a double click would otherwise answer the next screen.
const singleClick = (action) => (event) => event.detail > 1 || action();

const button = (label, action) =>
  element("button", { className: "jspsych-btn", onclick: singleClick(action) }, label);

function show(display, heading, paragraphs, ...controls) {
  const prose = element("div", { className: "prose" }, ...paragraphs.map((p) => paragraph(p)));
  display.replaceChildren(element("h1", {}, heading), prose, ...controls);
  document.body.scrollTop = 0;
}

// A jsPsych trial. `present(display, finish)` draws it, and calls `finish` with its data.
function trialOf(name, present) {
  class Plugin {
    static info = { name: `gridmcmc-${name}`, version: "1.0.0", parameters: {}, data: {} };

    trial(display) {
      return new Promise((finish) => present(display, finish));
    }
  }
  return { type: Plugin };
}

const message = (heading, paragraphs, label) =>
  trialOf("message", (display, finish) =>
    show(display, heading, paragraphs, button(label, () => finish({}))),
  );
