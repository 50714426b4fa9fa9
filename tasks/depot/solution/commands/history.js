//% if 8
const records = require("../lib/records");
const show = require("../lib/show");
//% if 51
const typed = require("../lib/typed");

module.exports = ({ args, options, db, print }) => {
  show.list(print, records.item(db, args[0]).moves.filter(typed.range(options)).map((move) => [
//% else

module.exports = ({ args, db, print }) => {
  show.list(print, records.item(db, args[0]).moves.map((move) => [
//% end
    show.day(move.date), move.command, move.change > 0 ? `+${move.change}` : move.change, move.left,
//% if 17
    move.site,
//% end
  ]));
};
//% end
