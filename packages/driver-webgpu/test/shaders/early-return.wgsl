struct Arguments {
  @size(64) unused: u32,
  n: u32,
  rounds: u32,
  x_offset: u32,
}

@group(0) @binding(0) var<uniform> args: Arguments;
@group(0) @binding(1) var<storage, read_write> x_buffer: array<f32>;

var<workgroup> votes: array<atomic<u32>, 1>;
var<workgroup> vote_outcome: array<u32, 1>;
var<workgroup> row: array<f32, 64>;

@compute @workgroup_size(64, 1, 1)
fn smooth_1(@builtin(local_invocation_id) local_id: vec3u) {
  if (local_id.x | local_id.y | local_id.z) == 0u {
    atomicStore(&votes[0u], 0u);
  }
  workgroupBarrier();
  var running = true;
  let localIdX = local_id.x;
  let n = args.n;
  let rounds = args.rounds;
  let x_offset = (args.x_offset >> 4u) * 4u;
  if running {
    if localIdX >= n {
      running = false;
    }
  }
  if running {
    atomicStore(&votes[0u], 1u);
  }
  workgroupBarrier();
  if (local_id.x | local_id.y | local_id.z) == 0u {
    vote_outcome[0u] = atomicLoad(&votes[0u]);
    atomicStore(&votes[0u], 0u);
  }
  let none = workgroupUniformLoad(&vote_outcome[0u]) == 0u;
  if none {
    return;
  }
  for (var round_1 = 0u; round_1 < rounds; round_1 += 1u) {
    if running {
      row[localIdX] = x_buffer[x_offset + localIdX];
    }
    workgroupBarrier();
    if running {
      x_buffer[x_offset + localIdX] = row[(localIdX + 1u) % n];
    }
    workgroupBarrier();
  }
}
