const form = document.querySelector('form');
const items = JSON.parse(localStorage.getItem('items') ?? '[]');

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function rowOf(name) {
  const row = element('li');
  row.append(element('span', { textContent: name }));
  return row;
}

function save() {
  localStorage.setItem('items', JSON.stringify(items));
  document.querySelector('ul').replaceChildren(...items.map(rowOf));
}

form.onsubmit = (event) => {
  event.preventDefault();
  items.push(form.elements[0].value);
  form.reset();
  save();
};
save();
