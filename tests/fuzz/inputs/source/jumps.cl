kernel void k(global int *a, int n) {
    int x = a[get_global_id(0)];
again:
    for (int i = 0; i < n; i++) {
        if (x & 1) goto inside;
        if (x > 9) { inside: x = ({ int y = x * 3; if (y > 99) goto out; y; }) + i; }
    }
    switch (x) { case 1: while (n--) { case 2 ... 5: x++; } }
    if (x < 0) goto again;
out:
    printf("%d %s\n", x, "done");
}
