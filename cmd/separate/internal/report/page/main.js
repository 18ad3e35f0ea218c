/* global Player, Regrouping, connectCards, connectCommands */

connectCards(new Player());
connectCommands();
new Regrouping();
