// An HTTP/2 server that gives back the login and the body, and then leaves gracefully on /goaway.
const fs = require("fs");
const options = { key: fs.readFileSync(process.argv[2]), cert: fs.readFileSync(process.argv[3]) };
const server = require("http2").createSecureServer(options, (request, response) => {
  const login = request.headers.authorization;
  if (request.url === "/goaway") request.stream.session.close();
  response.setHeader("x-is-real", String(login.includes("REAL")));
  response.setHeader("content-type", "text/plain");
  if (request.url !== "/body") response.write(`${login}\n`);
  setTimeout(() => request.pipe(response), request.url === "/goaway" ? 100 : 0);
});
server.listen(8444, () => console.log("ready"));
