declare module 'fs-native-extensions' {
  const extensions: {
    /** Takes an exclusive lock on the whole file. False if someone else holds one. */
    tryLock(fd: number): boolean;
  };
  export default extensions;
}
