"""GLSL for the four things that the screen draws. Positions arrive in device pixels, already projected.

Lines and discs are quads that work out their own coverage: core profiles have no wide lines, and
multisampling triples the cost of a frame on a software renderer.
"""

VERTEX_HEAD = """
uniform vec3 to_clip;
flat out vec4 tint;
vec4 placed(vec3 pixel) { return vec4(pixel * to_clip + vec3(-1.0, 1.0, 0.0), 1.0); }
vec2 corner() { return vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1); }
"""

FRAGMENT_HEAD = """
flat in vec4 tint;
out vec4 colour;
"""

FACES = (
    """
    layout(location = 0) in vec3 position;
    layout(location = 1) in vec4 paint;
    void main() { gl_Position = placed(position); tint = paint; }
    """,
    "void main() { colour = tint; }",
)

# pen: width, taper (0 or 1), dash length, dash period
SEGMENTS = (
    """
    layout(location = 0) in vec3 start;
    layout(location = 1) in vec3 end;
    layout(location = 2) in vec4 paint;
    uniform vec4 pen;
    out vec3 stroke;
    void main() {
        vec2 span = end.xy - start.xy;
        float size = max(length(span), 1e-6);
        float half_width = 0.5 * max(pen.x * (1.0 - pen.y * corner().x), 1.0 - pen.y);
        float across = (2.0 * corner().y - 1.0) * (half_width + 0.5);
        vec3 aside = vec3(vec2(-span.y, span.x) / size * across, pen.x);
        gl_Position = placed(mix(start, end, corner().x) + aside);
        stroke = vec3(corner().x * size, across, half_width + 0.5);
        tint = vec4(paint.rgb, paint.a * min(pen.x, 1.0));
    }
    """,
    """
    uniform vec4 pen;
    in vec3 stroke;
    void main() {
        float coverage = clamp(stroke.z - abs(stroke.y), 0.0, 1.0);
    #ifdef DASHED
        coverage *= clamp(0.5 * pen.z + 0.5 - abs(mod(stroke.x, pen.w) - 0.5 * pen.z - 0.5), 0.0, 1.0);
    #endif
    #ifdef CORE
        if (coverage < 0.6) discard;
    #endif
        colour = vec4(tint.rgb, tint.a * coverage);
    }
    """,
)

# pen: outer radius, inner radius, opacity of the middle, width of the rim of background
MARKERS = (
    """
    layout(location = 0) in vec3 centre;
    layout(location = 1) in vec4 paint;
    uniform vec4 pen;
    out vec2 offset;
    void main() {
        offset = (2.0 * corner() - 1.0) * (pen.x + pen.w + 0.5);
        gl_Position = placed(centre + vec3(offset, 2.0 * pen.x + 2.0));
        tint = paint;
    }
    """,
    """
    uniform vec4 pen;
    uniform vec3 background;
    in vec2 offset;
    void main() {
        float radius = length(offset);
        float outside_middle = clamp(radius - pen.y + 0.5, 0.0, 1.0);
        float ink = clamp(pen.x - radius + 0.5, 0.0, 1.0) * outside_middle;
        float coverage = clamp(pen.x + pen.w - radius + 0.5, 0.0, 1.0) * max(outside_middle, pen.z);
        if (coverage < 0.02) discard;
        colour = vec4(mix(background, tint.rgb, min(ink / coverage, 1.0)), tint.a * coverage);
    }
    """,
)

SPRITES = (
    """
    layout(location = 0) in vec4 box;
    layout(location = 1) in vec2 source;
    layout(location = 2) in vec4 paint;
    out vec2 texel;
    void main() {
        gl_Position = placed(vec3(box.xy + corner() * box.zw, 0.0));
        texel = source + corner() * box.zw;
        tint = paint;
    }
    """,
    """
    uniform sampler2D atlas;
    uniform vec3 background;
    in vec2 texel;
    void main() {
        vec2 ink_and_halo = texelFetch(atlas, ivec2(texel), 0).rg;
        float coverage = max(ink_and_halo.r, 0.7 * ink_and_halo.g);
        colour = vec4(mix(background, tint.rgb, ink_and_halo.r / max(coverage, 0.01)), coverage);
    }
    """,
)
