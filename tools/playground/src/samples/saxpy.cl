kernel void saxpy(int n, float a, global const float *x, global float *y) {
  int i = get_global_id(0);
  if (i < n) y[i] += a * x[i];
}

kernel void decay(float rate, global float *y) {
  int i = get_global_id(0);
  y[i] = exp(-rate * i);
  if (i < 3) printf("y[%d] is %g\n", i, y[i]);
}
