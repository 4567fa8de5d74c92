window.Tools = (function (root) {
  root.VERSION = 2;
  return {
    textOf: function (id) {
      var text = "";
      for (var node = document.getElementById(id).firstChild; node; node = node.nextSibling) {
        if (node.nodeType == 3) text += node.textContent;
      }
      return text;
    },
    fetch: function (address) {
      var request = new XMLHttpRequest();
      request.open("GET", address, false);
      request.send();
      return request.status === 200 ? request.responseText : null;
    },
  };
})(this);
