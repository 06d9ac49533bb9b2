/** Past `room` bytes, it does as a full device does: an invalid buffer, and an error in the out-of-memory scope. */
export function limitMemory(native, room) {
  const [create, push, pop] = ['createBuffer', 'pushErrorScope', 'popErrorScope'].map((name) =>
    native[name].bind(native),
  );
  const scopes = [];
  const meter = { refusals: 0 };
  native.pushErrorScope = (filter) => (scopes.push({ filter }), push(filter));
  native.popErrorScope = () => {
    const { error } = scopes.pop();
    return pop().then((found) => error ?? found);
  };
  native.createBuffer = (descriptor) => {
    if (descriptor.size > room) {
      meter.refusals++;
      scopes.findLast(({ filter }) => filter === 'out-of-memory').error = { message: 'no room' };
      return create({ ...descriptor, usage: 0 });
    }
    const buffer = create(descriptor);
    const destroy = buffer.destroy.bind(buffer);
    room -= descriptor.size;
    buffer.destroy = () => ((room += descriptor.size), destroy());
    return buffer;
  };
  return meter;
}
