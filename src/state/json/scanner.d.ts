/** The WebAssembly that `scripts/bundle.js` compiles from `scanner/scan.ts`. */
declare module '#json-scanner' {
  const binary: Uint8Array;
  export default binary;
}

/** The part of this global that is used here. Node's types leave it out. */
declare const WebAssembly: {
  Module: new (binary: Uint8Array) => object;
  Instance: new (module: object) => { readonly exports: unknown };
};
