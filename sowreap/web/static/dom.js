// Users' text reaches the page only as text nodes, never as markup.

const drawn = new WeakMap();  // What each box was last drawn from.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Leaves an unchanged text alone, so that a screen reader does not announce it again.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Unlike a disabled button, one that is only marked so keeps the focus.
export function setEnabled(button, isEnabled) {
  button.ariaDisabled = String(!isEnabled);
}

// Fills `box` from `build()`, but only if `inputs` have changed. The focus keeps its place.
export function redraw(box, inputs, build) {
  const signature = JSON.stringify(inputs);
  if (drawn.get(box) === signature) return;
  drawn.set(box, signature);
  const stops = () => [...box.querySelectorAll("button, input, [tabindex]")];
  const place = stops().indexOf(document.activeElement);
  box.replaceChildren(...build());
  if (place >= 0) (stops()[place] ?? stops().at(-1))?.focus({ preventScroll: true });
}

// Makes the nodes one stop for the Tab key, with two arrow keys moving among them.
export function rove(nodes, back = "ArrowLeft", forth = "ArrowRight") {
  nodes.forEach((node, index) => {
    node.tabIndex = index ? -1 : 0;
    node.addEventListener("focus", () => {
      for (const other of nodes) other.tabIndex = other === node ? 0 : -1;
    });
    node.addEventListener("keydown", (event) => {
      if (event.altKey || (event.key !== back && event.key !== forth)) return;
      event.preventDefault();
      nodes[event.key === back ? index - 1 : index + 1]?.focus();
    });
  });
}
