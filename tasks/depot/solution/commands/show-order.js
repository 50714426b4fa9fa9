//% if 4
const orders = require("../lib/orders");
const records = require("../lib/records");
const show = require("../lib/show");

module.exports = ({ args, db, print }) => {
  const order = records.document(db, "SO", args[0]);
//% if prices_worked_out_afresh
  const lines = orders.priced(db, order.lines);
//% else
  const lines = order.lines;
//% end
  print(`customer: ${order.customer}`);
  print(`status: ${order.status}`);
  print(`date: ${show.day(order.date)}`);
//% if 7
  if (order.reason) print(`reason: ${order.reason}`);
//% end
//% if 53
  print(`rep: ${show.optional(order.rep)}`);
//% end
  for (const line of show.sorted(lines)) print(...orders.row(line));
  print(`net: ${show.money(orders.net(lines))}`);
//% if 26
  print(`delivery: ${show.money(orders.delivery(db, order))}`);
//% end
};
//% end
