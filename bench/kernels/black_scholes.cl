// The normal distribution's integral, by Abramowitz and Stegun's formula 26.2.17.
float cumulative(float d) {
    float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
    float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * d * d) * series;
    return d > 0 ? 1.0f - tail : tail;
}

// The price of a call at a strike of 1.
kernel void black_scholes(global const float *spot, global const float *years, global float *call, float rate,
                          float volatility) {
    size_t i = get_global_id(0);
    float spread = volatility * sqrt(years[i]);
    float d = (log(spot[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
    call[i] = spot[i] * cumulative(d) - exp(-rate * years[i]) * cumulative(d - spread);
}
