//% if 9
const orders = require("../lib/orders");
const records = require("../lib/records");
const show = require("../lib/show");
const typed = require("../lib/typed");

module.exports = ({ options, db, print }) => {
  let found = records.all(db, "SO").filter(typed.range(options));
  if (options.status) {
    const status = typed.matching(options.status, /^(open|shipped|cancelled)$/, "a status");
    found = found.filter((order) => order.status === status);
  }
  if (options.customer) {
    const { code } = records.customer(db, options.customer);
    found = found.filter((order) => order.customer === code);
  }
//% if 48
  if (options.deliver) found = found.filter((order) => order.deliver);
//% end
//% if 53
  if (options.rep) found = found.filter((order) => order.rep === typed.text(options.rep, "a rep"));
//% end
  const row = (order) => [order.number, order.customer, order.status, show.money(orders.net(order.lines))];
  show.list(print, found.map(row));
};
//% end
