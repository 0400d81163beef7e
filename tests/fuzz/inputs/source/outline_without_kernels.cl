void f(void) { enqueue_kernel(); }
