uniform vec3 right, up, forward;
uniform vec3 zenith, horizon, nadir;
uniform bool orthographic;

in vec2 ndc;
out vec4 color;

void main() {
    float height = orthographic ? -1.0 : normalize(forward + right * ndc.x + up * ndc.y).y;
    float away = 1.0 - exp(-abs(height) * 4.0);
    color = vec4(mix(horizon, height > 0.0 ? zenith : nadir, away), 1.0);
}
