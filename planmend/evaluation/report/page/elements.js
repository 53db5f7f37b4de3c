// Names reach the page only as text nodes and attribute values, never as markup.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// Offers labels, keeps the choice if it is still on offer, and hides a list of one.
function offer(id, labels) {
  const select = byId(id);
  const chosen = select.selectedOptions[0]?.textContent;
  select.replaceChildren(...labels.map((label) => html("option", {}, label)));
  select.selectedIndex = Math.max(0, labels.indexOf(chosen));
  select.parentElement.hidden = labels.length < 2;
}

byId("about").textContent = data.about;
byId("remarks").append(...data.remarks.map((remark) => html("li", {}, remark)));
for (const { title, lines } of data.appendix.filter((part) => part.lines.length)) {
  const items = lines.map((line) => html("li", {}, line));
  byId("appendix").append(html("details", {}, html("summary", {}, title), html("ul", {}, ...items)));
}
