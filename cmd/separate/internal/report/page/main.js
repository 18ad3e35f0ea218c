/* global Model, Timeline, Mixer, Player, Regrouping, Corrections, View, Activations, SERVED */
/* global connectPractice, connectCards, connectCopyButtons, connectServer, showRepeatCommand, reportFolder */

{
  const [model, timeline] = [new Model(), new Timeline()];
  const [player, regrouping] = [new Player(timeline, new Mixer()), new Regrouping()];
  const corrections = new Corrections(model, timeline, regrouping);
  const [view, activations] = [new View(model, player, corrections), new Activations(model, player, corrections)];
  connectPractice(timeline);
  connectCards(player);
  connectCopyButtons();
  if (SERVED) connectServer(player, regrouping);
  else showRepeatCommand(reportFolder());
  model.unpack().then(() => {
    view.drawSoon();
    activations.drawStrongest();
  });
}
