// Users' text reaches the page only as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Makes a group of buttons one stop for the Tab key, with the arrow keys moving inside it.
export function rove(group) {
  const buttons = [...group.querySelectorAll("button")];
  buttons.forEach((button, index) => {
    button.tabIndex = index ? -1 : 0;
    button.onkeydown = (event) => {
      const next = buttons[index + { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
      if (!next) return;
      [button.tabIndex, next.tabIndex] = [-1, 0];
      next.focus();
    };
  });
}
