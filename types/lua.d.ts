// The bundler and the tests load a Lua file as its text.
declare module '*.lua' {
  const text: string;
  export default text;
}
