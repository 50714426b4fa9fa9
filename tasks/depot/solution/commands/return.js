//% if 32
const accounts = require("../lib/accounts");
const errors = require("../lib/errors");
const records = require("../lib/records");
const show = require("../lib/show");
const stock = require("../lib/stock");
const typed = require("../lib/typed");

module.exports = (context) => {
  const { args: [number, ...words], options, db, today, print } = context;
  const wanted = typed.lines(words);
  const order = records.document(db, "SO", number);
  if (!order.invoice) errors.refuse(`order ${order.number} is not invoiced`);
  const invoice = records.document(db, "INV", order.invoice);
  const lines = wanted.map(({ sku, quantity }) => {
    const item = records.item(db, sku);
    const sold = invoice.lines.find((line) => line.sku === sku) ?? errors.refuse(`${sku} is not on the order`);
    sold.returned = (sold.returned ?? 0) + quantity;
    if (sold.returned > sold.quantity) errors.refuse(`that is more ${sku} than they have`);
    stock.move(context, item, quantity, typed.siteOption(options));
    return { ...sold, quantity };
  });
  const total = accounts.gross(lines, accounts.credited);
  const credit = records.issue(db, "CN", { customer: order.customer, date: today, total });
//% if 49
  invoice.credited = (invoice.credited ?? 0) + total;
//% end
  print(`credit ${credit.number} for ${show.money(total)}`);
};
//% end
