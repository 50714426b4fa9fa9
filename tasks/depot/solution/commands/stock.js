const records = require("../lib/records");
//% if 51
const show = require("../lib/show");
//% end
const stock = require("../lib/stock");

module.exports = ({ args, db, print }) => {
  const item = records.item(db, args[0]);
  print(`on hand: ${stock.onHand(item)}`);
//% if 5
  print(`reserved: ${stock.reserved(db, item)}`);
  print(`available: ${item.main - stock.reserved(db, item)}`);
//% end
//% if 17
  print(`main: ${item.main}`);
  print(`yard: ${item.yard}`);
//% end
//% if 21
  print(`discontinued: ${item.discontinued ? "yes" : "no"}`);
//% end
//% if 27
  print(`on order: ${stock.onOrder(db, item)}`);
//% end
//% if 35
  print(`pack: ${item.pack ?? 1}`);
//% end
//% if 51
  print(`minimum: ${show.optional(item.minimum)}`);
//% end
};
