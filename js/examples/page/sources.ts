import type { makeViewer } from './viewer.ts';

// The first frames run before the engine has optimised the code, so their time says little.
const STILL_FRAMES = 20;

const nextFrame = () => new Promise(requestAnimationFrame);

/** Plays one source at a time into the viewer: starting one ends the one before. */
export function makePlayer(view: ReturnType<typeof makeViewer>) {
  let latest = 0;

  function takeOver(): () => boolean {
    const turn = ++latest;
    return () => turn === latest;
  }

  async function playImage(file: Blob, name: string): Promise<void> {
    const isCurrent = takeOver();
    const image = await createImageBitmap(file).catch((cause: unknown) => {
      throw new Error(`${name} is not an image that this browser can read`, { cause });
    });
    for (let frame = 0; frame < STILL_FRAMES && isCurrent(); frame++) {
      view(image, image.width, image.height);
      await nextFrame();
    }
    image.close();
  }

  async function playWebcam(): Promise<void> {
    if (!isSecureContext) throw new Error('browsers lend the webcam only to localhost and https');
    const isCurrent = takeOver();
    const stream = await navigator.mediaDevices
      .getUserMedia({ video: true })
      .catch((cause: unknown) => {
        throw new Error(`the webcam is not available (${(cause as Error).message})`, { cause });
      });
    try {
      const video = document.createElement('video');
      await Object.assign(video, { srcObject: stream, muted: true, playsInline: true }).play();
      while (isCurrent() && stream.active) {
        view(video, video.videoWidth, video.videoHeight);
        await nextFrame();
      }
    } finally {
      for (const track of stream.getTracks()) track.stop();
    }
  }

  return { playImage, playWebcam, stop: () => void takeOver() };
}
