use crate::report::Severity::Low;
use crate::rules::tests::case::{Case, fires, near_miss};

pub fn cases() -> Vec<Case> {
    [sql(), commands(), code(), markup(), paths(), decoders(), tls(), hashes(), ruby(), php()]
        .into_iter()
        .flatten()
        .collect()
}

#[rustfmt::skip]
fn sql() -> Vec<Case> {
    let rule = "sql-injection";
    vec![
        fires(rule, "a.py", r#"!db.execute("SELECT * FROM users WHERE name = '" + name + "'")"#),
        fires(rule, "a.py", r#"!db.execute(f"DELETE FROM users WHERE id = {user.id}")"#),
        fires(rule, "a.py", r#"!db.execute("UPDATE users SET name = '%s'" % (name,))"#),
        fires(rule, "a.py", r#"!User.objects.raw("select * from users where id = {}".format(key))"#),
        fires(rule, "a.py", "+db.execute(  # nosec\n!    text(f\"\"\"SELECT 1\n+    FROM t WHERE a = {a}\"\"\"))"),
        fires(rule, "a.py", " def find(db, name):\n-    q = 'SELECT 1 FROM t'\n!    q = f'SELECT 1 FROM t WHERE n = {name}'\n     log(q)\n     db.execute(q)"),
        fires(rule, "a.py", "+def find(db, order):\n+    q = 'SELECT a FROM t'\n+    if order:\n+        q += ' ORDER BY ' + order\n!    return db.execute(q)"),
        fires(rule, "a.py", "+def find(db, a):\n+    parts = []\n+    parts.append(f'a = {a}')\n!    db.execute('SELECT 1 FROM t WHERE ' + ' AND '.join(parts))"),
        fires(rule, "a.py", " def f(db):\n     '''Finds.\n \n     More.\n \n     Yet more.\n     '''\n!    db.execute('DELETE FROM t WHERE a = ' + a)"),
        fires(rule, "bin/report", " #!/usr/bin/env python3\n!db.execute('DELETE FROM t WHERE a = ' + a)"),
        fires(rule, "a.py", "!conn.cursor(f'SELECT 1 FROM {t}')\n!conn.prepare(f'SELECT 1 FROM {u}')\n!cur.copy_expert(f'COPY {t} TO STDOUT', out)\n!execute_values(cur, f'INSERT INTO {t} VALUES %s', rows)"),
        fires(rule, "a.py", r#"!q.filter(text(f"a = '{name}'"))"#),
        fires(rule, "a.py", r#"!U.objects.extra(where=[f"a = '{name}'"])"#),
        fires(rule, "a.py", r#"!U.objects.extra(params=[1], select={"a": "b + " + name})"#),
        fires(rule, "a.py", r#"!q.copy_expert(file=out, sql=f"COPY {name} FROM STDIN")"#),
        fires(rule, "a.py", r#"!db.execute(f"select a from t where b = 'the {name}'")"#),
        fires(rule, "a.py", "+q = text(f'SELECT 1 FROM t WHERE a = {a}')\n!db.execute(q)"),
        near_miss(rule, "a.py", r#"+agent.run(f"Select the best answer from {name}")"#),
        near_miss(rule, "a.py", r#"+llm.stream(f"Select one option from this list: {name}")"#),
        near_miss(rule, "a.py", r#"+agent.run(f"Select {count} good answers from {name}")"#),
        near_miss(rule, "a.py", r#"+st.text(f"a = {a}"), text("a = :a"), U.objects.extra(where=["a = %s"], params=[f"{a}%"])"#),
        near_miss(rule, "a.py", r#"+db.execute(f"SELECT 1 FROM {self.table_name} WHERE id IN ({','.join(map(int, ids))})")"#),
        fires(rule, "src/a.test.js", "!db.query(`SELECT 1 FROM t WHERE at < ${now}`);").at(Low),
        near_miss(rule, "a.py", "+db.execute('SELECT a FROM t LIMIT %d' % n)\n+db.execute(f'SELECT a FROM t LIMIT {n:d}')\n+db.execute('SELECT a FROM t LIMIT {:d}'.format(n))"),
        near_miss(rule, "a.go", "+package a\n+func f(o O) { db.Query(fmt.Sprintf(\"SELECT a FROM t WHERE b LIKE 'x%%' LIMIT %d\", o.Limit)) }"),
        near_miss(rule, "a.go", "+package a\n+const q = \"SELECT a FROM t LIMIT %d\"\n+func f(n int64) { db.Query(fmt.Sprintf(q, size())); db.Query(fmt.Sprintf(\"SELECT a FROM t LIMIT %v\", n)) }"),
        fires(rule, "a.go", "+package a\n!func f(o O) { db.Query(fmt.Sprintf(\"SELECT a FROM t ORDER BY %s LIMIT %d\", o.By, o.Limit)) }"),
        fires(rule, "a.go", "+package a\n!func f(o O) { db.Query(fmt.Sprintf(\"SELECT a FROM t LIMIT %[2]d %[1]s\", o.By, 1)) }"),
        near_miss(rule, "a.py", "-db.execute('DROP TABLE {}'.format(name))\n+db.execute(f'DROP TABLE IF EXISTS {name}')"),
        fires(rule, "a.py", "!cur.copy_expert(sql=f\"COPY {t} TO '/tmp/out'\", file=out)\n+subprocess.run(['echo', f'select a from {t}'])"),
        near_miss(rule, "a.go", "+package a\n+func f() { db.Query(\"SELECT \" + cols + \" FROM t\") }\n+const cols = \"a, b\""),
        fires(rule, "a.php", "+<?php\n!mysqli_query($link, $_GET['q']);"),
        fires(rule, "a.phtml", "+<?php\n!mysqli_query($link, $_GET['q']);"),
        fires(rule, "a.js", "!users.whereRaw(`id = ${key}`);"),
        fires(rule, "a.go", "+package a\n!func f(db *DB, n string) { db.Where(\"name = '\" + n + \"'\") }"),
        near_miss(rule, "a.go", "+package a\n+func f(db *DB, n string) { db.Where(\"name = ?\", n) }"),
        near_miss(rule, "a.py", r#"+db.execute("SELECT * FROM users WHERE name = %s", (name,))"#),
        near_miss(rule, "a.py", r#"+db.execute("SELECT * " + f"FROM {TABLE} WHERE id = {int(key)}")"#),
        near_miss(rule, "a.py", "+marks = ','.join('?' for _ in ids)\n+db.execute(f'SELECT 1 FROM t WHERE id IN ({marks})', ids)"),
        near_miss(rule, "a.py", "+db.execute('SELECT 1 FROM t WHERE id IN (%s)' % ','.join(['%s'] * len(ids)), ids)"),
        near_miss(rule, "a.py", "+order = 'ASC' if up else 'DESC'\n+db.execute('SELECT a FROM t ORDER BY a ' + order)"),
        near_miss(rule, "a.py", "+q = f'SELECT 1 FROM {t}'\n+q = 'SELECT 1 FROM t'\n+db.execute(q)"),
        near_miss(rule, "a.py", "+def a(t):\n+    q = f'SELECT 1 FROM {t}'\n+def b(db, q):\n+    db.execute(q)"),
        near_miss(rule, "a.py", "+db.execute(sql.SQL('SELECT 1 FROM {}').format(table))"),
        near_miss(rule, "a.py", "+# db.execute('SELECT 1 FROM ' + table)"),
        near_miss(rule, "a.py", "-db.execute('SELECT 1 FROM ' + table)\n+if ready:\n+    db.execute('SELECT 1 FROM ' + table)"),
        near_miss(rule, "a.py", "-db.execute('DROP TABLE %s' % name)\n+db.execute(\n+    \"DROP TABLE %s\" % (name,),\n+)"),
        near_miss(rule, "a.py", "-q = 'SELECT a FROM ' + table\n+q = 'SELECT b FROM ' + table\n db.execute(q)"),
        fires(rule, "a.py", "-q = 'SELECT a FROM ' + table\n!q = 'SELECT a FROM ' + table + order\n db.execute(q)"),
        fires(rule, "a.js", "!db.query(`SELECT * FROM users WHERE id = ${req.params.id}`, done);"),
        fires(rule, "a.ts", "+async function find(name: string) {\n+  const q = \"SELECT * FROM t WHERE n = '\" + name + \"'\";\n!  return await pool.query<Row>(q);\n+}"),
        fires(rule, "a.tsx", "!const rows = await prisma.$queryRawUnsafe(`SELECT 1 FROM t WHERE a = ${a}`);"),
        fires(rule, "a.js", " class A {\n   a() {\n     one();\n     two();\n   }\n   async b(id) {\n!    await this.db.get('SELECT 1 FROM t WHERE id = ' + id);\n     if (id) {\n       one();\n       two();\n     }\n   }\n }"),
        near_miss(rule, "a.js", "+db.query('SELECT * FROM users WHERE id = $1', [id]);"),
        near_miss(rule, "a.ts", "+db.query(sql`SELECT * FROM users WHERE id = ${id}`);\n+db.query`SELECT 1 FROM ${t}`;"),
        near_miss(rule, "a.js", "+db.all(`SELECT 1 FROM t WHERE id IN (${ids.map(() => '?').join(',')})`, ids);"),
        fires(rule, "a.go", " package a\n func f(name string) {\n+\tq := fmt.Sprintf(\"SELECT 1 FROM t WHERE n = '%s'\", name)\n!\trows, err := db.QueryContext(ctx, q)\n }"),
        fires(rule, "a.go", " package a\n func f(id string) {\n!\tdb.Exec(`DELETE FROM t WHERE id = ` + id)\n }"),
        near_miss(rule, "a.go", " package a\n const table = \"t\"\n func f(id string) {\n+\tdb.Exec(\"DELETE FROM \"+table+\" WHERE id = ?\", id)\n }"),
        fires(rule, "A.java", " class A {\n   void f(String n) {\n+    String q = \"SELECT 1 FROM t WHERE n = '\" + n + \"'\";\n!    statement.executeQuery(q);\n   }\n }"),
        fires(rule, "A.java", "+class A { void f(String n) {\n+  StringBuilder q = new StringBuilder(\"SELECT 1 FROM t\");\n+  q.append(\" WHERE n = \").append(n);\n!  c.prepareStatement(q.toString());\n+} }"),
        fires(rule, "A.java", "!class A { void f(String n) { jdbc.update(String.format(\"DELETE FROM t WHERE n = %s\", n)); } }"),
        near_miss(rule, "A.java", "+class A { void f() { c.prepareStatement(\"SELECT 1 FROM \" + TABLE + \" WHERE n = ?\"); } }"),
    ]
}

#[rustfmt::skip]
fn commands() -> Vec<Case> {
    let rule = "command-injection";
    vec![
        fires(rule, "a.py", "!os.system('ping ' + host)"),
        fires(rule, "a.py", "+def run(host):\n+    command = f'ping {host}'\n!    subprocess.run(command, check=True, shell=True)"),
        fires(rule, "a.py", "-subprocess.run(command)\n!subprocess.run(command, shell=True)"),
        fires(rule, "a.py", "!subprocess.run(['sh', '-c', 'ping ' + host])"),
        near_miss(rule, "a.py", "+subprocess.run(['ping', host])\n+subprocess.run('make', shell=True)\n+platform.system()"),
        near_miss(rule, "a.py", "+os.system('ping ' + shlex.quote(host))"),
        fires(rule, "a.js", "!exec(`ping ${host}`, done);"),
        fires(rule, "a.js", "+const { exec } = require('child_process');\n!exec(command);"),
        fires(rule, "a.ts", "!child_process.execSync('git log ' + branch);"),
        fires(rule, "a.js", "!spawn(command, { shell: true });"),
        fires(rule, "a.js", "!spawn('sh', ['-c', command]);"),
        near_miss(rule, "a.js", "+pattern.exec('a' + text);\n+execFile('ping', [host]);\n+execSync('make');"),
        fires(rule, "a.go", "+package a\n!func f(host string) { exec.Command(\"sh\", \"-c\", \"ping \"+host).Run() }"),
        near_miss(rule, "a.go", "+package a\n+func f(host string) { exec.Command(\"ping\", host); exec.Command(\"sh\", \"-c\", \"ping $0\", host) }"),
        fires(rule, "A.java", "!class A { void f(String h) { Runtime.getRuntime().exec(\"ping \" + h); } }"),
        fires(rule, "A.java", "!class A { void f(String c) { new ProcessBuilder(\"sh\", \"-c\", c).start(); } }"),
        near_miss(rule, "A.java", "+class A { void f(String h) { Runtime.getRuntime().exec(new String[] {\"ping\", h}); } }"),
    ]
}

#[rustfmt::skip]
fn code() -> Vec<Case> {
    let rule = "code-injection";
    vec![
        fires(rule, "a.py", "!total = eval(request.args['sum'])"),
        fires(rule, "a.py", "!exec(source)"),
        fires(rule, "a.py", "!render_template_string('Hello ' + name)"),
        near_miss(rule, "a.py", "+ast.literal_eval(text)\n+model.eval()\n+eval('1 + 1')\n+render_template_string(PAGE, name=name)"),
        fires(rule, "a.js", "!const total = eval(req.body.sum);"),
        fires(rule, "a.ts", "!const f = new Function('x', body);"),
        near_miss(rule, "a.js", "+const root = Function('return this')();\n+redis.eval(script);"),
        fires(rule, "A.java", "!class A { void f(String s) { engine.eval(s); } }"),
        near_miss(rule, "A.java", "+class A { void f(String s) { engine.eval(\"1\"); tree.eval(s); } }"),
    ]
}

#[rustfmt::skip]
fn markup() -> Vec<Case> {
    let rule = "xss";
    vec![
        fires(rule, "a.py", "!badge = mark_safe(f'<b>{user.name}</b>')"),
        fires(rule, "a.py", "+def hello(request):\n!    return HttpResponse('<p>' + request.GET['n'] + '</p>')"),
        fires(rule, "a.py", "+@app.route('/<name>')\n+def hello(name):\n!    return f'<h1>{name}</h1>'"),
        near_miss(rule, "a.py", "+@app.route('/<name>')\n+def hello(name):\n+    return f'<h1>{escape(name)}</h1>' + mark_safe('<br>')"),
        fires(rule, "a.py", r#"!link = mark_safe(' href="%s"' % url)"#),
        near_miss(rule, "a.py", r"+page = mark_safe('\n'.join(rendered))"),
        fires(rule, "a.js", "!box.innerHTML = '<b>' + name + '</b>';"),
        fires(rule, "a.js", "!box.insertAdjacentHTML('beforeend', comment.body);"),
        fires(rule, "a.tsx", "!const Post = ({ body }: Props) => <div dangerouslySetInnerHTML={{ __html: body }} />;"),
        fires(rule, "a.js", "+app.get('/', (req, res) => {\n+  const { name } = req.query;\n!  res.status(200).send(`<h1>${name}</h1>`);\n+});"),
        fires(rule, "a.js", "!$(box).html('<b>' + name + '</b>');"),
        fires(rule, "a.js", "!app.get('/', (req, res) => res.send('Hello ' + req.query.name));"),
        near_miss(rule, "a.js", "+box.innerHTML = '';\n+box.innerHTML = DOMPurify.sanitize(text);\n+box.textContent = text;\n+res.send(req.query);"),
        fires(rule, "a.go", "+package a\n!func f(s string) any { return template.HTML(s) }"),
        fires(rule, "a.go", "+package a\n!func f(w W, r *R) { fmt.Fprintf(w, \"<h1>%s</h1>\", r.URL.Query().Get(\"n\")) }"),
        near_miss(rule, "a.go", "+package a\n+func f(w W, r *R) { fmt.Fprintf(w, \"<h1>%s</h1>\", html.EscapeString(r.FormValue(\"n\"))) }"),
        fires(rule, "A.java", "!class A { void f() { response.getWriter().println(\"Hi \" + request.getParameter(\"n\")); } }"),
        near_miss(rule, "A.java", "+class A { void f() { response.getWriter().println(Encode.forHtml(request.getParameter(\"n\"))); } }"),
    ]
}

#[rustfmt::skip]
fn paths() -> Vec<Case> {
    let rule = "path-traversal";
    vec![
        fires(rule, "a.py", "+def get():\n+    name = request.args.get('name')\n!    return open(os.path.join(ROOT, name)).read()"),
        fires(rule, "a.py", "+@app.get('/<path:name>')\n+def get(name):\n+    # startswith\n!    return (ROOT / name).read_text()"),
        near_miss(rule, "a.py", "+open(os.path.join(ROOT, secure_filename(request.args['name'])))\n+open(os.path.join(folder, name))"),
        near_miss(rule, "a.py", "+def get():\n+    path = realpath(request.args['p'])\n+    if path.startswith(ROOT):\n+        return open(path)"),
        fires(rule, "a.js", "!fs.readFile(path.join(__dirname, req.params.file), done);"),
        near_miss(rule, "a.js", "+res.sendFile(req.params.file, { root });\n+fs.readFile(path.basename(req.params.file));"),
        fires(rule, "a.go", "+package a\n!func f(r *R) { os.ReadFile(filepath.Join(root, r.URL.Query().Get(\"f\"))) }"),
        near_miss(rule, "a.go", "+package a\n+func f(r *R) { os.ReadFile(filepath.Join(root, filepath.Base(r.FormValue(\"f\")))) }"),
        fires(rule, "A.java", "!class A { void f() { new FileInputStream(new File(root, request.getParameter(\"f\"))); } }"),
        fires(rule, "A.java", "!class A { byte[] f(@RequestParam String n) { return Files.readAllBytes(Paths.get(ROOT, n)); } }"),
        near_miss(rule, "A.java", "+class A { void f(String name) { request.log(new File(root, name)); } }"),
    ]
}

#[rustfmt::skip]
fn decoders() -> Vec<Case> {
    let rule = "unsafe-deserialization";
    vec![
        fires(rule, "a.py", "!cart = pickle.loads(base64.b64decode(cookie))"),
        fires(rule, "a.py", "-config = yaml.safe_load(text)\n!config = yaml.load(text)"),
        fires(rule, "a.py", "!config = yaml.load(text, Loader=yaml.Loader)  # SafeLoader"),
        fires(rule, "a.py", "!documents = yaml.unsafe_load_all(text)"),
        near_miss(rule, "a.py", "+yaml.load(text, Loader=yaml.CSafeLoader)\n+yaml.load(text, SafeLoader)\n+pickle.dumps(a)\n+json.loads(a)"),
        fires(rule, "a.js", "!const user = serialize.unserialize(cookie);"),
        near_miss(rule, "a.js", "+const config = yaml.load(text);"),
        fires(rule, "A.java", "!class A { Object f(InputStream in) { return new ObjectInputStream(in).readObject(); } }"),
        near_miss(rule, "A.java", "+class A { private void readObject(ObjectInputStream in) { in.defaultReadObject(); } }"),
    ]
}

#[rustfmt::skip]
fn tls() -> Vec<Case> {
    let rule = "tls-verification-off";
    vec![
        fires(rule, "a.py", " requests.get(\n     url,\n!    verify=False,\n )"),
        fires(rule, "a.py", "!session.verify = False\n!context.check_hostname = False\n!context.verify_mode = ssl.CERT_NONE"),
        fires(rule, "a.py", "!context = ssl._create_unverified_context()"),
        fires(rule, "a.py", "!connector = aiohttp.TCPConnector(limit=4, ssl=False)"),
        near_miss(rule, "a.py", "+requests.get(url, verify=bundle)\n+archive.extract(verify=False)\n+off = mode == ssl.CERT_NONE"),
        fires(rule, "a.ts", "!const agent = new https.Agent({ rejectUnauthorized: false });"),
        fires(rule, "a.js", " const options = {\n   a: 1,\n   b: 2,\n   c: 3,\n   d: 4,\n!  rejectUnauthorized: false,\n   e: 5,\n };"),
        fires(rule, "a.js", "!process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0';"),
        near_miss(rule, "a.js", "+const agent = new https.Agent({ rejectUnauthorized: true, keepAlive: false });"),
        near_miss(rule, "a.js", "+// rejectUnauthorized: false\n+warn('rejectUnauthorized: false', o.rejectUnauthorized == false);"),
        fires(rule, "a.go", "+package a\n!func f() { config.InsecureSkipVerify = true }"),
        fires(rule, "a.go", "+package a\n!var config = &tls.Config{InsecureSkipVerify: true}"),
        fires(rule, "a.go", " package a\n var config = &tls.Config{\n \tA: 1,\n \tB: 2,\n \tC: 3,\n!\tInsecureSkipVerify: true,\n }"),
        near_miss(rule, "a.go", "+package a\n+var config = &tls.Config{InsecureSkipVerify: flags.Insecure}"),
        fires(rule, "A.java", "!class A { void f() { c.setHostnameVerifier((host, session) -> true); } }"),
        fires(rule, "A.java", "+class A {\n!  public void checkServerTrusted(X509Certificate[] c, String t) { /* fine */ }\n+}"),
        near_miss(rule, "A.java", "+class A { public void checkServerTrusted(X509Certificate[] c, String t) { inner.check(c); } }"),
    ]
}

#[rustfmt::skip]
fn hashes() -> Vec<Case> {
    let rule = "weak-hash";
    vec![
        fires(rule, "a.py", "!digest = hashlib.md5(data).hexdigest()\n!other = hashlib.new('SHA1')"),
        fires(rule, "a.py", "+from hashlib import sha1\n!digest = sha1(data)"),
        near_miss(rule, "a.py", "+hashlib.md5(data, usedforsecurity=False)\n+hashlib.sha256(data)"),
        fires(rule, "a.js", "!const digest = crypto.createHash('md5').update(data).digest('hex');"),
        near_miss(rule, "a.js", "+crypto.createHash('sha256').update('md5');"),
        fires(rule, "a.go", "+package a\n!var sum = md5.Sum(data)"),
        near_miss(rule, "a.go", "+package a\n+var sum [md5.Size]byte"),
        fires(rule, "A.java", "!class A { Object a = MessageDigest.getInstance(\"SHA-1\");\n!  Object b = DigestUtils.md5Hex(data); }"),
        near_miss(rule, "A.java", "+class A { Object a = MessageDigest.getInstance(\"SHA-256\"); }"),
    ]
}

#[rustfmt::skip]
fn ruby() -> Vec<Case> {
    let (fires, near_miss) = (|rule, lines| fires(rule, "a.rb", lines), |rule, lines| near_miss(rule, "a.rb", lines));
    vec![
        fires("sql-injection", r#"!User.where("name = '#{params[:name]}'").first"#),
        fires("sql-injection", r#"!db.execute("SELECT * FROM users WHERE id = " + id)"#),
        fires("sql-injection", "+def find(name)\n+  sql = 'SELECT 1 FROM t'\n+  sql << \" WHERE n = #{name}\" if name\n!  connection.select_all sql\n+end"),
        fires("sql-injection", "!connection.execute(<<~SQL.squish)\n+  DELETE FROM t WHERE n = '#{name}'\n+SQL"),
        fires("sql-injection", r#"!User.where(["a = #{a} AND b = ?", b])"#),
        near_miss("sql-injection", "+User.where('n LIKE ?', \"%#{n}%\").where(name: \"#{a} b\").where(['n = ?', \"%#{n}\"]).order(:name)"),
        near_miss("sql-injection", "+db.execute(\"SELECT 1 FROM #{table_name} WHERE id = #{id.to_i} AND n = #{db.quote(n)} AND a IN (#{ids.map { '?' }.join(',')})\")"),
        fires("sql-injection", r#"!User.where.not("name = '#{params[:n]}'")"#),
        fires("sql-injection", r##"!User.select("#{params[:c]}, id")"##),
        fires("sql-injection", r#"!User.select(params[:c])"#),
        fires("sql-injection", r#"!User.exists?("name = '#{params[:n]}'")"#),
        fires("sql-injection", r#"!User.delete_all("id = #{params[:id]}")"#),
        fires("sql-injection", r#"!connection.delete("DELETE FROM u WHERE n = '#{params[:n]}'")"#),
        near_miss("sql-injection", r##"+File.exists?("#{folder}/a") && User.exists?(params[:id]) && User.where.not(name: "#{a} b")"##),
        near_miss("sql-injection", r##"+f.select("#{name}_id", options) && cache.delete("user/#{id}")"##),
        near_miss("command-injection", r#"+system("cd #{__dir__} && make")"#),
        near_miss("command-injection", r#"+`#{Rails.root}/bin/setup #{Rails.root.join('a')} #{File.dirname(__FILE__)}`"#),
        fires("command-injection", r#"!system("cd #{Rails.root.join(name)} && make")"#),
        fires("command-injection", "!system(\"ping #{params[:host]}\")\n!`ls #{folder}`\n!IO.popen(command, 'r')\n!system 'sh', '-c', script"),
        near_miss("command-injection", "+system('ping', host)\n+system(program, 'a')\n+`ls #{folder.shellescape}`\n+`date`\n+redis.exec(batch)"),
        fires("code-injection", "!eval(params[:sum])\n!user.send(params[:method])\n!render inline: params[:page]"),
        near_miss("code-injection", "+class_eval(\"def #{name}; end\")\n+redis.eval(script)\n+send(:log, params)"),
        fires("xss", "!\"<b>#{name}</b>\".html_safe\n!raw(params[:q])"),
        near_miss("xss", "+\"<b>#{h(name)}</b>\".html_safe"),
        fires("path-traversal", "!send_file File.join(ROOT, params[:name])\n!File.read(\"docs/#{params[:page]}\")"),
        near_miss("path-traversal", "+File.read(File.join(ROOT, File.basename(params[:name])))\n+File.read(path)"),
        fires("unsafe-deserialization", "!Marshal.load(cookies[:cart])\n!YAML.unsafe_load(text)\n!YAML.load(params[:a])"),
        near_miss("unsafe-deserialization", "+YAML.safe_load(text)\n+Marshal.load(Marshal.dump(a))"),
        fires("tls-verification-off", "!http.verify_mode = OpenSSL::SSL::VERIFY_NONE\n!Faraday.new(url, ssl: { verify: false })"),
        near_miss("tls-verification-off", "+warn 'off' if mode == OpenSSL::SSL::VERIFY_NONE"),
        fires("weak-hash", "!Digest::MD5.hexdigest(data)"),
    ]
}

#[rustfmt::skip]
fn php() -> Vec<Case> {
    let code = |lines: &str| format!("+<?php\n{lines}");
    let template = |lines| fires("xss", "a.php", lines);
    let (fires, near_miss) = (|rule, lines| fires(rule, "a.php", &code(lines)), |rule, lines| near_miss(rule, "a.php", &code(lines)));
    vec![
        fires("sql-injection", "!$db->query(\"SELECT * FROM users WHERE id = {$_GET['id']}\");\n!mysqli_query($link, 'DELETE FROM t WHERE a = ' . $a);\n!DB::select(\"SELECT 1 FROM $table\");"),
        fires("sql-injection", "+function find($db, $name) {\n+  $sql = 'SELECT 1 FROM t';\n+  if ($name) { $sql .= \" WHERE n = '$name'\"; }\n!  return $db->prepare($sql);\n+}"),
        fires("sql-injection", "!$db->exec(<<<SQL\n+  DELETE FROM t WHERE n = '$name'\n+  SQL);"),
        near_miss("sql-injection", "+function f(int $n) { $db->query('SELECT 1 FROM ' . self::TABLE . ' WHERE a = ' . (int) $_GET['a'] . \" LIMIT $n\"); }\n+$db->prepare('SELECT 1 FROM t WHERE a IN (' . implode(',', array_fill(0, $n, '?')) . ')');"),
        fires("sql-injection", r#"!DB::select(DB::raw("SELECT * FROM u WHERE n = '$name'"));"#),
        fires("sql-injection", r#"!$users->orderBy(DB::raw("length($name)"));"#),
        fires("sql-injection", r#"!$db->query($_GET["q"]);"#),
        fires("sql-injection", r#"!$db->createQueryBuilder("u")->where("u.n = " . $_GET["n"]);"#),
        fires("sql-injection", r#"!$db->QUERY("SELECT * FROM {$this->table} WHERE n = '{$this->name}'");"#),
        fires("sql-injection", r#"!$db->query("SELECT 1 FROM u WHERE n IN (" . implode(",", array_map("trim", $names)) . ")");"#),
        near_miss("sql-injection", r#"+$db->prepare("SELECT * FROM {$this->table} WHERE id = ?");"#),
        near_miss("sql-injection", r#"+$in = implode(",", array_map("intval", $ids)); $db->query("SELECT * FROM u WHERE id IN ($in)");"#),
        near_miss("sql-injection", r#"+$users->where("$table.id", $_GET["id"])->where("data->$key", 1)->update($request->all());"#),
        fires("command-injection", r#"!SYSTEM($_GET["c"]);"#),
        near_miss("command-injection", r#"+exec("ls " . implode(" ", array_map("escapeshellarg", $names)));"#),
        fires("command-injection", "!system('ping ' . $_GET['host']);\n!$out = `ls $folder`;\n!shell_exec($command);"),
        near_miss("command-injection", "+exec('ping ' . escapeshellarg($host));\n+proc_open(['ping', $host], $a, $b);"),
        fires("code-injection", "!eval($_POST['code']);"),
        fires("code-injection", "+$end = '?>'; /* ?> */\n!eval($request->input('code'));"),
        fires("xss", "!echo 'Hello ' . $_GET['name'];"),
        template("+<p>It's you,\n!<b><?= $_GET['name'] ?></b>\n+<?php if ($a): ?> isn't it\n!<?php echo $_GET['b'] ?><?php endif ?>"),
        near_miss("xss", "+echo htmlspecialchars($_GET['name']) . $title;"),
        fires("path-traversal", "!readfile(ROOT . '/' . $_GET['file']);\n!include $_GET['page'] . '.php';"),
        near_miss("path-traversal", "+readfile(ROOT . basename($_GET['file']));\n+require $_SERVER['DOCUMENT_ROOT'] . '/a.php';\n+fopen($_FILES['a']['tmp_name'], 'r');"),
        fires("unsafe-deserialization", "!$cart = unserialize($_COOKIE['cart']);"),
        near_miss("unsafe-deserialization", "+unserialize($text, ['allowed_classes' => false]);"),
        fires("tls-verification-off", "!curl_setopt($curl, CURLOPT_SSL_VERIFYPEER, false);\n!$client = new Client(['verify' => false]);"),
        near_miss("tls-verification-off", "+curl_setopt($curl, CURLOPT_SSL_VERIFYPEER, true);"),
        fires("weak-hash", "!$digest = md5($password);\n!hash('sha1', $data);"),
    ]
}
