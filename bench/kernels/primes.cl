kernel void primes(global uint *numbers) {
    size_t i = get_global_id(0);
    uint n = numbers[i], root = sqrt((float)n);
    bool prime = n == 2 || (n > 2 && n % 2);
    for (uint d = 3; prime && d <= root; d += 2) prime = n % d;
    if (!prime) numbers[i] = 0;
}
