// Draws the scene that scene.cpp puts in the page. Its z is up.
(() => {
  "use strict";
  const scene = document.getElementById("scene");
  const canvas = scene.querySelector("canvas");
  const slider = scene.querySelector("input");
  const gl = canvas.getContext("webgl2");
  if (!gl) return;

  const array = (id, Type) => {
    const text = atob(document.getElementById(id).textContent);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < bytes.length; ++i) bytes[i] = text.charCodeAt(i);
    return new Type(bytes.buffer);
  };
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
  const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

  // WebGL's lines are one pixel wide, so a line is drawn four times, a pixel apart.
  const vertexShader = `#version 300 es
    layout(location = 0) in vec3 position;
    layout(location = 1) in vec3 colour;
    layout(location = 2) in vec3 normal;
    uniform mat3 world_from_eye;
    uniform vec3 eye;
    uniform vec2 focal, pixel;
    uniform float near;
    out vec3 lit;
    out float height;
    void main() {
      vec3 seen = (position - eye) * world_from_eye;
      vec2 offset = pixel * vec2(gl_InstanceID & 1, gl_InstanceID >> 1);
      gl_Position = vec4(focal * seen.xy + offset * seen.z, seen.z - 2.0 * near, seen.z);
      vec3 light = normalize(world_from_eye * vec3(-0.6, 0, -0.8) + vec3(0, 0, 0.8));
      lit = normal == vec3(0) ? colour : colour * (0.72 + 0.4 * dot(normalize(normal), light));
      height = position.z;
    }`;
  const fragmentShader = `#version 300 es
    precision highp float;
    uniform float cut;
    in vec3 lit;
    in float height;
    out vec4 colour;
    void main() {
      if (height > cut) discard;
      colour = vec4(lit, 1);
    }`;
  const program = gl.createProgram();
  for (const [kind, source] of [
    [gl.VERTEX_SHADER, vertexShader],
    [gl.FRAGMENT_SHADER, fragmentShader],
  ]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) return;
  gl.useProgram(program);
  const uniform = (name) => gl.getUniformLocation(program, name);

  function upload(attributes) {
    const object = gl.createVertexArray();
    gl.bindVertexArray(object);
    attributes.forEach((values, location) => {
      const isBytes = values instanceof Uint8Array;
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, values, gl.STATIC_DRAW);
      gl.vertexAttribPointer(location, 3, isBytes ? gl.UNSIGNED_BYTE : gl.FLOAT, isBytes, 0, 0);
      gl.enableVertexAttribArray(location);
    });
    return { object, count: attributes[0].length / 3 };
  }

  function normalsOf(v, triangles) {
    const normals = new Float32Array(v.length);
    for (let t = 0; t < triangles.length; t += 3) {
      const a = 3 * triangles[t], b = 3 * triangles[t + 1], c = 3 * triangles[t + 2];
      for (let i = 0; i < 3; ++i) {
        const j = (i + 1) % 3, k = (i + 2) % 3;
        const part =
          (v[b + j] - v[a + j]) * (v[c + k] - v[a + k]) -
          (v[b + k] - v[a + k]) * (v[c + j] - v[a + j]);
        normals[a + i] += part;
        normals[b + i] += part;
        normals[c + i] += part;
      }
    }
    return normals;
  }

  const vertices = array("vertices", Float32Array);
  const triangles = array("triangles", Uint32Array);
  const mesh = upload([vertices, array("colours", Uint8Array), normalsOf(vertices, triangles)]);
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, triangles, gl.STATIC_DRAW);
  const lines = [
    { ...upload([array("path", Float32Array)]), colour: [1, 0.62, 0.18] },
    { ...upload([array("boxes", Float32Array)]), colour: [0.3, 0.89, 1] },
  ];
  const labels = [...scene.querySelectorAll("[data-at]")].map((element) => ({
    element,
    at: element.dataset.at.split(" ").map(Number),
  }));
  const heights = vertices.filter((_, i) => i % 3 === 2);
  slider.min = heights.reduce((a, b) => Math.min(a, b), Infinity);
  slider.max = heights.reduce((a, b) => Math.max(a, b), -Infinity) + 0.01;
  slider.value = scene.dataset.cut;

  let { heading, pitch, distance } = Object.fromEntries(
    Object.entries(scene.dataset).map(([name, text]) => [name, Number(text)]),
  );
  let target = [0, 0, 0];

  function axes() {
    const [c, s] = [Math.cos(heading), Math.sin(heading)];
    const [level, down] = [Math.cos(pitch), Math.sin(pitch)];
    return [[s, -c, 0], [c * down, s * down, level], [c * level, s * level, -down]];
  }

  // The nearest come first, and one that would cover another is left out.
  function placeLabels(eye, [right, up, forward], focal) {
    const taken = [];
    const placed = labels.map(({ element, at }) => {
      const ray = at.map((value, i) => value - eye[i]);
      const depth = dot(ray, forward);
      const x = canvas.clientWidth / 2 + (focal * dot(ray, right)) / depth;
      const y = canvas.clientHeight / 2 - (focal * dot(ray, up)) / depth;
      return { element, depth, x, y, reach: 4.5 * element.textContent.length };
    });
    for (const label of placed.sort((a, b) => a.depth - b.depth)) {
      const { element, depth, x, y, reach } = label;
      const covers = (other) =>
        Math.abs(other.x - x) < other.reach + reach && Math.abs(other.y - y) < 17;
      element.hidden = depth <= 0 || taken.some(covers);
      if (element.hidden) continue;
      taken.push(label);
      element.style.left = `${x}px`;
      element.style.top = `${y}px`;
    }
  }

  function draw() {
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const size = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    const frame = axes();
    const eye = target.map((value, i) => value - distance * frame[2][i]);
    const focal = scene.dataset.focal * width;
    gl.viewport(0, 0, ...size);
    gl.clearColor(24 / 255, 28 / 255, 36 / 255, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.CULL_FACE);
    gl.uniformMatrix3fv(uniform("world_from_eye"), false, frame.flat());
    gl.uniform3fv(uniform("eye"), eye);
    gl.uniform2f(uniform("focal"), (2 * focal) / width, (2 * focal) / height);
    gl.uniform2f(uniform("pixel"), 2 / size[0], 2 / size[1]);
    gl.uniform1f(uniform("near"), distance / 100);
    gl.uniform1f(uniform("cut"), slider.value);
    gl.bindVertexArray(mesh.object);
    gl.drawElements(gl.TRIANGLES, triangles.length, gl.UNSIGNED_INT, 0);
    gl.uniform1f(uniform("cut"), 1e30);
    for (const { object, count, colour } of lines) {
      gl.bindVertexArray(object);
      gl.vertexAttrib3fv(1, colour);
      gl.vertexAttrib3f(2, 0, 0, 0);
      gl.drawArraysInstanced(gl.LINES, 0, count, 4);
    }
    placeLabels(eye, frame, focal);
  }

  let isDrawDue = false;
  function redraw() {
    if (isDrawDue) return;
    isDrawDue = true;
    requestAnimationFrame(() => {
      isDrawDue = false;
      draw();
    });
  }

  function drag(dx, dy, moves) {
    if (moves) {
      const [right, up] = axes();
      const metres = distance / (scene.dataset.focal * canvas.clientWidth);
      target = target.map((value, i) => value + metres * (dy * up[i] - dx * right[i]));
    } else {
      heading -= dx / 200;
      pitch = clamp(pitch + dy / 200, -Math.PI / 2, Math.PI / 2);
    }
    redraw();
  }

  function zoom(steps) {
    distance = clamp(distance * 1.15 ** steps, 0.1, 20 * scene.dataset.distance);
    redraw();
  }

  let last = null;
  canvas.onpointerdown = (event) => {
    last = event;
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointerup = canvas.onpointercancel = () => (last = null);
  canvas.onpointermove = (event) => {
    if (last?.pointerId !== event.pointerId) return;
    const moves = event.shiftKey || event.buttons > 1;
    drag(event.clientX - last.clientX, event.clientY - last.clientY, moves);
    last = event;
  };
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    zoom(clamp(event.deltaY / 60, -1, 1));
  };
  canvas.onkeydown = (event) => {
    const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
    const steps = { "+": -1, "=": -1, "-": 1 }[event.key];
    if (event.ctrlKey || event.metaKey || !(steps || arrows[event.key])) return;
    event.preventDefault();
    if (steps) zoom(steps);
    else drag(...arrows[event.key].map((sign) => 30 * sign), event.shiftKey);
  };
  slider.oninput = redraw;
  addEventListener("resize", redraw);

  const showStill = (shown) => {
    document.getElementById("still").hidden = !shown;
    scene.hidden = shown;
  };
  canvas.addEventListener("webglcontextlost", () => showStill(true));
  showStill(false);
  draw();
})();
