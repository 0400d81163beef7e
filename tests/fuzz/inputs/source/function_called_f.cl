kernel void k() { f(); }
