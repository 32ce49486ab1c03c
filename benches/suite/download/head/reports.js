const express = require("express");
const path = require("node:path");

const REPORTS = path.join(__dirname, "reports");
const router = express.Router();

router.get("/reports/latest", (req, res) => {
  res.sendFile(path.join(REPORTS, "latest.pdf"));
});

router.get("/reports/download", (req, res) => {
  const name = String(req.query.name);
  res.sendFile(path.join(REPORTS, name));
});

module.exports = router;
