//% if 2
//% if 18
const accounts = require("../lib/accounts");
//% end
//% if 49
const orders = require("../lib/orders");
//% end
//% if 16
const policy = require("../lib/policy");
//% end
const records = require("../lib/records");
const show = require("../lib/show");

module.exports = ({ args, db, print }) => {
  const customer = records.customer(db, args[0]);
  print(`name: ${customer.name}`);
  print(`email: ${show.optional(customer.email)}`);
//% if 12
  print(`hold: ${customer.held ? "yes" : "no"}`);
//% end
//% if 16
  print(`terms: ${policy.terms(customer)} days`);
//% end
//% if 18
  print(`balance: ${show.money(accounts.balance(db, customer))}`);
//% end
//% if 49
  const open = records.all(db, "SO").filter((order) => order.customer === customer.code && order.status === "open");
  print(`limit: ${show.optional(customer.limit && show.money(customer.limit))}`);
  print(`on order: ${show.money(orders.net(open.flatMap((order) => order.lines)))}`);
//% end
};
//% end
