using Yoke;

const string source = """
    kernel void saxpy(float a, global const float *x, global float *y) {
        size_t i = get_global_id(0);
        y[i] += a * x[i];
    }
    """;

float[] x = [1, 2, 3], y = [10, 20, 30];
using var devices = Devices.Open();
using var program = devices.Compile(source);
program.Run("saxpy", x.Length, 2f, x, y);
Console.WriteLine(string.Join(" ", y)); // 12 24 36
