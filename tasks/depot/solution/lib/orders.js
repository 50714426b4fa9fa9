//% if 4
const { refuse } = require("./errors");
const policy = require("./policy");
const records = require("./records");
const show = require("./show");
const stock = require("./stock");
//% if 14
const typed = require("./typed");
//% end

exports.priced = (db, lines) => lines.map((line) => ({ ...line, price: records.item(db, line.sku).price }));

exports.net = (lines) => show.sum(lines, (line) => line.quantity * line.price);

exports.row = ({ sku, quantity, price }) => [sku, quantity, show.money(price), show.money(quantity * price)];

//% if 12
exports.checkLimit = (db, { code, limit = Infinity }) => {
//% if !order_limit_ignored
  const open = records.all(db, "SO").filter((order) => order.customer === code && order.status === "open");
  if (exports.net(open.flatMap((order) => order.lines)) > limit) refuse(`${code} would be over their limit`);
//% end
};

//% end
exports.take = ({ options, db, today, print }, customer, lines, deliver) => {
  policy.checkLength(lines);
//% if 12
  policy.checkHold(customer);
//% end
  const order = records.issue(db, "SO", { customer: customer.code, date: today, status: "open", lines, deliver });
//% if 5
  for (const line of lines) stock.checkAvailable(db, db.items[line.sku]);
//% end
//% if 12
  exports.checkLimit(db, customer);
//% end
//% if 14 && !reference_dropped
  if (options.ref) order.ref = typed.text(options.ref, "a reference");
//% end
//% if 53
  if (options.rep) order.rep = typed.text(options.rep, "a rep");
//% end
  print(`order ${order.number}`);
  return order;
};
//% if 7

exports.checkOpen = (order) => {
//% if !closed_orders_change
  if (order.status !== "open") refuse(`order ${order.number} is ${order.status}`);
//% end
};

exports.ship = (context, order) => {
  exports.checkOpen(order);
//% if 12
  policy.checkHold(context.db.customers[order.customer]);
//% end
  order.status = "shipped";
  for (const line of order.lines) stock.move(context, context.db.items[line.sku], -line.quantity);
  context.print(`shipped order ${order.number}`);
};
//% end
//% if 26

exports.delivery = (db, { deliver, lines }) => {
  if (!deliver) return 0;
//% if 48
  if (lines.some((line) => db.items[line.sku].hazard)) return 1500;
  return exports.net(lines) >= 5000 ? 0 : 750;
//% elif 39
  return exports.net(lines) >= 7500 ? 0 : 750;
//% else
  return exports.net(lines) >= 10000 ? 0 : 750;
//% end
};
//% end
//% end
