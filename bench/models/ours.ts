import type { Lanewise, Plan, Port, TensorLike } from 'lanewise';
import type { Format, LoadedModel, ModelFile, PortInfo } from './engine.ts';

type Reader = (lw: Lanewise, bytes: Uint8Array, options: object) => Plan;

export type OurModel = LoadedModel & { plan: Plan; inputs: PortInfo[] };

const READER_NAMES = { onnx: 'compileOnnx', tflite: 'compileTflite' };

/** Only a port with open sizes can lack a shape. */
function describe(port: Port): PortInfo {
  const { name, dtype, shape, signature } = port as Omit<PortInfo, 'shape'> &
    Partial<Record<'shape' | 'signature', PortInfo['shape']>>;
  return { name, dtype, shape: shape ?? signature ?? [] };
}

/** Imports a format's reader from the build whose dist/ folder has this URL. */
export async function ourReader(dist: string, format: Format) {
  const readers = (await import(`${dist}/${format}.js`)) as Record<string, Reader>;
  return (lw: Lanewise, { bytes, ...options }: ModelFile): OurModel => {
    const plan = readers[READER_NAMES[format]](lw, bytes, options);
    return {
      plan,
      inputs: plan.inputs.map(describe),
      run: (inputs) => plan.run(...(inputs as object[] as TensorLike[])).map(({ data }) => data),
      dispose: () => plan.dispose(),
    };
  };
}
