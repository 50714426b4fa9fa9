//% if 14
const accounts = require("../lib/accounts");
const orders = require("../lib/orders");
const records = require("../lib/records");
const show = require("../lib/show");

module.exports = ({ args, db, print }) => {
  const invoice = records.document(db, "INV", args[0]);
  const vat = (rate) => show.money(accounts.vat(invoice.lines, rate, accounts.charged));
  print(`order: ${invoice.order}`);
  print(`your ref: ${show.optional(records.document(db, "SO", invoice.order).ref)}`);
  print(`customer: ${invoice.customer}`);
  print(`date: ${show.day(invoice.date)}`);
//% if 16
  print(`due: ${show.day(invoice.due)}`);
//% end
  print(`net: ${show.money(orders.net(invoice.lines))}`);
//% if 26
  print(`delivery: ${show.money(invoice.delivery)}`);
//% end
//% if 28
  print(`vat 20%: ${vat(20)}`);
  print(`vat 5%: ${vat(5)}`);
//% else
  print(`tax: ${vat(20)}`);
//% end
  print(`total: ${show.money(invoice.total)}`);
//% if 49
  print(`credited: ${show.money(invoice.credited ?? 0)}`);
//% end
};
//% end
