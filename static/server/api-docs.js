const root = document.querySelector("#api");

globalThis.SwaggerUIBundle({
  domNode: root,
  url: root.dataset.schema,
  validatorUrl: null, // the default is another host
  syntaxHighlight: false,
  defaultModelsExpandDepth: 0,
  filter: true,
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = root.dataset.csrf;
    return request;
  },
});
