// A line of any width with round ends, as a rectangle on the screen.
layout(location = 0) in vec3 start;
layout(location = 1) in vec3 end;
layout(location = 2) in vec4 rgba;
layout(location = 3) in float width;

uniform mat4 to_clip;
uniform vec2 size;
uniform float opacity;

noperspective out vec2 along_and_across;  // In pixels, from the start.
flat out vec2 length_and_radius;
flat out vec4 line_color;

// Moves `point` toward `other` until it is inside a clipping plane.
vec4 clipped(vec4 point, vec4 other, vec4 plane) {
    float inside = dot(point, plane);
    return inside < 0.0 ? mix(point, other, inside / (inside - dot(other, plane))) : point;
}

void main() {
    vec4 a = to_clip * vec4(start, 1.0), b = to_clip * vec4(end, 1.0);
    const vec4 PLANES[5] = vec4[](
        vec4(0, 0, 1, 1), vec4(1, 0, 0, 2), vec4(-1, 0, 0, 2), vec4(0, 1, 0, 2), vec4(0, -1, 0, 2));
    bool unseen = false;
    for (int i = 0; i < 5; i++) {
        unseen = unseen || max(dot(a, PLANES[i]), dot(b, PLANES[i])) < 0.0;
        a = clipped(a, b, PLANES[i]);
        b = clipped(b, a, PLANES[i]);
    }
    vec3 from = a.xyz / a.w, to = b.xyz / b.w;
    vec2 run = (to.xy - from.xy) * size / 2.0;
    float span = length(run), margin = width / 2.0 + 1.0;
    vec2 along = span > 1e-4 ? run / span : vec2(1.0, 0.0);
    bool at_end = gl_VertexID >= 2;
    vec2 corner = vec2(at_end ? margin : -margin, gl_VertexID % 2 == 0 ? -margin : margin);
    vec3 place = at_end ? to : from;
    place.xy += (along * corner.x + vec2(-along.y, along.x) * corner.y) * 2.0 / size;
    gl_Position = unseen ? vec4(2.0, 2.0, 2.0, 1.0) : vec4(place, 1.0);
    along_and_across = corner + vec2(at_end ? span : 0.0, 0.0);
    length_and_radius = vec2(span, width / 2.0);
    line_color = vec4(rgba.rgb, rgba.a * opacity);
}
