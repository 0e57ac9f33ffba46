import { load } from 'lanewise';
import { compileTflite } from 'lanewise/tflite';
import { element, show } from './elements.ts';
import { LAYERS, race } from './race.ts';
import { makePlayer } from './sources.ts';
import { makeViewer } from './viewer.ts';

/** Runs what the visitor asked for, and shows what goes wrong in it. */
function attempt(action: () => Promise<void>): void {
  show('problem', '');
  action().catch((error: unknown) => show('problem', `Sorry: ${(error as Error).message}`));
}

function onClick(id: string, action: () => Promise<void>): void {
  element(id, HTMLButtonElement).onclick = () => attempt(action);
}

function setControlsDisabled(disabled: boolean): void {
  for (const button of document.querySelectorAll('button')) button.disabled = disabled;
}

attempt(async () => {
  const lw = await load();
  show('build', lw.build);
  const segmenter = compileTflite(lw, await (await fetch('segmenter.tflite')).arrayBuffer());
  const { playImage, playWebcam, stop } = makePlayer(makeViewer(lw, segmenter));
  const playSample = async () =>
    playImage(await (await fetch('portrait.jpg')).blob(), 'the sample');

  function playFirst(files?: FileList | null): void {
    const file = files?.item(0);
    if (file) attempt(() => playImage(file, file.name));
  }

  const picker = element('file', HTMLInputElement);
  element('choose', HTMLButtonElement).onclick = () => picker.click();
  picker.onchange = () => {
    playFirst(picker.files);
    // Otherwise choosing the same file again would be no change.
    picker.value = '';
  };
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    event.preventDefault();
    playFirst(event.dataTransfer?.files);
  };
  onClick('sample', playSample);
  onClick('webcam', playWebcam);

  const operator = element('operator', HTMLSelectElement);
  operator.add(new Option('All layers', ''));
  for (const op of new Set(LAYERS.map((layer) => layer.op))) operator.add(new Option(op));
  onClick('race', async () => {
    // A running picture would take time from whichever engine has its turn.
    stop();
    setControlsDisabled(true);
    const layers = LAYERS.filter(({ op }) => [op, ''].includes(operator.value));
    await race(lw, layers).finally(() => setControlsDisabled(false));
  });

  await playSample();
});
