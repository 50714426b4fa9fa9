//% if 19
const records = require("../lib/records");
const show = require("../lib/show");
//% if 51
const typed = require("../lib/typed");

module.exports = ({ options, db, print }) => {
  let found = records.all(db, "PO");
  if (options.status) {
    const status = typed.matching(options.status, /^(ordered|received|cancelled)$/, "a status");
    found = found.filter((purchase) => purchase.status === status);
  }
  if (options.supplier) found = found.filter((purchase) => purchase.supplier === typed.code(options.supplier));
//% else

module.exports = ({ db, print }) => {
  const found = records.all(db, "PO");
//% end
  show.list(print, found.map(({ number, supplier, sku, quantity, cost, status }) => [
    number, supplier, sku, quantity, show.money(quantity * cost), status,
  ]));
};
//% end
