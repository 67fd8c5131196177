// Writes the settings into package.json. Run `npm run manifest` after changing a schema.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { configuration } from '../src/editor/schema';

const path = join(__dirname, '..', 'package.json');
const manifest = JSON.parse(readFileSync(path, 'utf8'));
manifest.contributes.configuration = configuration();
writeFileSync(path, `${JSON.stringify(manifest, null, 2)}\n`);
