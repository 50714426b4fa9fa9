//% if 22
const errors = require("../lib/errors");
const orders = require("../lib/orders");
const policy = require("../lib/policy");
const records = require("../lib/records");
const stock = require("../lib/stock");
const typed = require("../lib/typed");

//% if 48
module.exports = ({ args: [number, ...words], options, db, print }) => {
  const chosen = options.deliver || options.collect;
  const wanted = chosen && words.length === 0 ? [] : orders.priced(db, typed.lines(words, 0));
//% else
module.exports = ({ args: [number, ...words], db, print }) => {
  const wanted = orders.priced(db, typed.lines(words, 0));
//% end
  const order = records.document(db, "SO", number);
  orders.checkOpen(order);
//% if 48
  if (chosen) order.deliver = Boolean(options.deliver);
//% end
  const before = orders.net(order.lines);
  for (const { sku, quantity, price } of wanted) {
    if (!order.lines.some((line) => line.sku === sku)) order.lines.push({ sku, quantity: 0, price });
    const line = order.lines.find((other) => other.sku === sku);
    if (quantity > line.quantity) policy.checkHold(db.customers[order.customer]);
    line.quantity = quantity;
    stock.checkAvailable(db, db.items[sku]);
  }
  order.lines = order.lines.filter((line) => line.quantity > 0);
  if (order.lines.length === 0) errors.refuse("that would leave no line: cancel the order");
  policy.checkLength(order.lines);
  if (orders.net(order.lines) > before) orders.checkLimit(db, db.customers[order.customer]);
  print(`amended order ${order.number}`);
};
//% end
