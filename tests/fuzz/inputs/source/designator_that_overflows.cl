constant char t[][1L << 40] = {[1 << 30] = {1}};
