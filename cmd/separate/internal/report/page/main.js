/* global Model, Timeline, Mixer, Player, Regrouping, Corrections, View, Activations, connectPractice, connectCards, connectCommands */

{
  const [model, timeline] = [new Model(), new Timeline()];
  const player = new Player(timeline, new Mixer());
  const corrections = new Corrections(timeline, new Regrouping());
  const [view, activations] = [new View(model, player, corrections), new Activations(model, player, corrections)];
  connectPractice(timeline);
  connectCards(player);
  connectCommands();
  model.unpack().then(() => {
    view.drawSoon();
    activations.drawStrongest();
  });
}
